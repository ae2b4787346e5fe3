"""Results as text, pages, figures and files. Nothing here computes a result."""
