// RUN:

#width = #dlti.dl_entry<index, 32>

module attributes {
  dlti.dl_spec = #dlti.dl_spec<#width, #dlti.dl_entry<"dlti.endianness", "big">, f64 = dense<[32, 64]> : vector<2xi64>,
    "dlti.function_pointer_alignment" = #dlti.function_pointer_alignment<32, function_dependent = true>>,
  dlti.target_system_spec = #dlti.target_system_spec<"CPU" = #dlti.target_device_spec<"cores" = 8 : ui32>>
} {
  module attributes {dlti.dl_spec = #dlti.dl_spec<i8 = dense<8> : vector<1xi64>, "dlti.endianness" = "big">} {}
  func.func private @f() attributes {
    dlti.map = #dlti.map<"order" = affine_map<(d0, d1) -> (d1, d0)>, (i32) -> i32 = #dlti.map<>>,
    my.entry = #dlti.dl_entry<"alone", [1, 2]>
  }
}
