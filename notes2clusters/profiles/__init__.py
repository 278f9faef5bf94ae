"""Tables that describe clusters, and the privacy filter that every one of them passes."""
