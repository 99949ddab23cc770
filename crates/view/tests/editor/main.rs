//! The form, and the schema that it must match.

mod editing;
mod schema;
