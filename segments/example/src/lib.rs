//! A third party's Plimsoll segment, as the guide builds it.
