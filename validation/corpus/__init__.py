"""A seeded corpus of fits, to check that a change to the search loses no optimum."""
