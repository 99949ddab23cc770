//! The form, and the schema that it must match.

mod editing;
mod losing_nothing;
mod schema;
