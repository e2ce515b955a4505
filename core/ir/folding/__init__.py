"""How each op folds: one module for each dialect, and `folder` for what they share."""
