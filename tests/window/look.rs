//! Views, filters, clipping, choosing and measuring in the window.
