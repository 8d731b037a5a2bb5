//! The secret tokens that a connection must give before it can run Lua.

pub fn new_token() -> std::io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| std::io::Error::other(error.to_string()))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

/// Every byte is compared, so the time taken tells nothing.
pub fn is_token(given: &str, token: &str) -> bool {
    given.bytes().zip(token.bytes()).fold(0, |all, (a, b)| all | a ^ b) == 0 && given.len() == token.len()
}
