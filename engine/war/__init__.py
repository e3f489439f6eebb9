"""The game of War: rules, notation and the plain reference. See docs/war.md."""
