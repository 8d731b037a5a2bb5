fn main() -> std::process::ExitCode {
    waypost::main()
}
