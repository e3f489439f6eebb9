"""The built-in strategies that hunt long games of Beggar-My-Neighbour."""
