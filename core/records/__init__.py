"""Frozen records that cross process and layer borders. They import no xDSL and no Qt."""
