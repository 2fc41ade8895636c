// To be written. test/ordinal.test.mjs says what it must do.
