//! The native processors, one to a file, in folders by subject.
