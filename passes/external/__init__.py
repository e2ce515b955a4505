"""Running passes with the user's own `*-opt` program."""
