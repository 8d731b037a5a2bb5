#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| waypost::bench::fuzz::level(bytes, "png"));
