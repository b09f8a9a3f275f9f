"""What is written for users of Facets: a specification file, and its Table 7."""

from raterlens.facets.report import table_7
from raterlens.facets.writing import write_specification

__all__ = ["table_7", "write_specification"]
