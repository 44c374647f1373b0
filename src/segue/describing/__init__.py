"""What things are about, whatever their domain.

`subjects` gathers what is known of each thing. `concepts` finds its links and words, `meaning` turns those
into a dense vector, and `descriptions` holds both for a whole catalogue. `topics` picks what may be named in
a reason, and `ties` finds the best thing to say about two things.
"""
