// To be written. test/bytes.test.mjs says what it must do.
