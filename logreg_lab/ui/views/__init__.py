"""The sections of each page. The scripts in pages/ arrange them."""
