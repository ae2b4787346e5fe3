"""Each figure as a table of numbers and a function that draws one panel from them."""
