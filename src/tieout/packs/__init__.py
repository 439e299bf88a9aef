"""Evidence packs: a close and all that stands behind it, as one file for an auditor."""
