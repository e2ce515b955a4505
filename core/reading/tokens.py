"""MLIR's basic tokens, as pieces for regular expressions."""

STRING = r'"(?:[^"\\\n]++|\\.)*+"'
COMMENT = r"//[^\n]*+"
GAP = rf"(?:\s++|{COMMENT})*+"
VALUE = r"%[\w$.\-]++"
SYMBOL = rf"@(?:{STRING}|[\w$.]++)"
