"""Cross-checks between the inverse problem, the brackets and vakonomic mechanics."""
