//! Repository state for Plimsoll: exact, fast and read-only.
