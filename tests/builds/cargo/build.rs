fn main() {
    cc::Build::new().cuda(true).cudart("shared").file("../saxpy.cu").compile("saxpy");
    let root = std::env::var("CUDA_PATH").expect("run cargo through `minictk run`");
    println!("cargo:rustc-link-search=native={root}/lib64");
    for library in ["cudart", "cublas", "curand"] {
        println!("cargo:rustc-link-lib=dylib={library}");
    }
}
