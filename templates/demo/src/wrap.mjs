// To be written. test/wrap.test.mjs says what it must do.
