//! The API that processors and controller services are written on.
