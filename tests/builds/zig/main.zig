const std = @import("std");
const c = @cImport({
    @cInclude("cuda.h");
    @cInclude("nvrtc.h");
});

extern fn curandGetVersion(version: *c_int) c_int;
extern fn cudaDriverGetVersion(version: *c_int) c_int;

pub fn main() !void {
    var major: c_int = 0;
    var minor: c_int = 0;
    _ = c.cuInit(0);
    _ = curandGetVersion(&major);
    _ = cudaDriverGetVersion(&major);
    _ = c.nvrtcVersion(&major, &minor);
    try std.io.getStdOut().writer().print("{d}\n", .{major * 1000 + minor * 10});
}
