extern "C" {
    fn runtime_version() -> i32;
    fn cublasGetProperty(property: i32, value: *mut i32) -> i32;
    fn curandGetVersion(version: *mut i32) -> i32;
}

fn main() {
    let mut unused = 0;
    unsafe {
        assert_eq!(cublasGetProperty(0, &mut unused), 0);
        assert_eq!(curandGetVersion(&mut unused), 0);
        println!("{}", runtime_version());
    }
}
