"""The Hamiltonian side: nonholonomic brackets, their Jacobiators and reduction, and vakonomic mechanics."""
