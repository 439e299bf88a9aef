"""Facts whose deliveries are each whole for a slice: the setting `replaces`."""
