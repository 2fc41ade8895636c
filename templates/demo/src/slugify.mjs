// To be written. test/slugify.test.mjs says what it must do.
