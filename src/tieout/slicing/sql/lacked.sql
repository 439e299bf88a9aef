select replaced.*
from {{ replaced }} as replaced
anti join {{ own }} as own on replaced._key = own._key
