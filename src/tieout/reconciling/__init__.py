"""Read where a fact does not tie with the other sides that it declares."""
