"""Breeding: a search in which games have children that inherit their past.

`reference` states the rule in plain Python, and `strategy` is where a hunt enters. `circuit` is the
rule as logic gates. `vector_code` translates it for `cpu`, and `gpu_code` for `gpu`.
"""
