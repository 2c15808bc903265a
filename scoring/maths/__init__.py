"""Whether two mathematical answers say the same: math-verify, and the little that it lacks."""
