// RUN: --symbol-privatize=exclude=main --symbol-dce
func.func @main() attributes {my.table = [{entry = @in_attribute}]} {
  call @called() : () -> ()
  "my.use"() {target = @library::@wanted, text = #my.reference<@in_text>} : () -> ()
  return
}
func.func @called() { return }
func.func @in_attribute() { return }
func.func @in_text() { return }
func.func @ping() {
  call @pong() : () -> ()
  return
}
func.func @pong() {
  call @ping() : () -> ()
  return
}
module @library {
  func.func nested @wanted()
  func.func nested @unwanted()
}
