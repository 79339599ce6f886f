"""The robust sparse filter GRKRSL-SPC."""
