"""From what an exporter writes to the upstream dialects."""

PASSES = {"import-to-linalg": "to_linalg:ImportToLinalg"}
