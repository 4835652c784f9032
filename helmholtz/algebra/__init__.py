"""The exact kernel: a differential field on FLINT and linear algebra over it. Knows no PDE."""
