fn main() -> std::process::ExitCode {
    triplewire::run()
}
