"""The command line: options and printing only. Commands import the heavy parts when they run."""
