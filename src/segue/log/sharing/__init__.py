"""A log as data for other programs and people: JSON Lines, RDF and SPARQL."""
