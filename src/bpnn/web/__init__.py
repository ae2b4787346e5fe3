"""`bpnn app`: the jobs of the command as pages, served to one user on their own computer."""
