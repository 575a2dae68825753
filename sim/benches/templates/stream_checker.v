// Watches one valid/ready stream. `fault` is 0, or the rule that this clock breaks:
// 1 no bit is unknown; 2 valid is low during reset and on the clock after; 3 a beat stays valid until it is taken;
// 4 and unchanged.
`timescale 1ns / 1ps
module stream_checker #(
    parameter WIDTH = 1,
    parameter STOPS_IN_RESET = 1  // 0 for a pipeline, whose beats run out during a reset
) (
    input clock,
    input resetn,
    input valid,
    input ready,
    input [WIDTH-1:0] payload,
    output [2:0] fault
);
    reg was_reset = 0;  // the rules hold once a reset has been seen
    reg in_reset = 0;
    reg stalled = 0;
    reg [WIDTH-1:0] offered = 0;

    assign fault = !was_reset ? 0
        : ^{valid, ready, payload} === 1'bx ? 1
        : STOPS_IN_RESET != 0 && in_reset && valid ? 2
        : !resetn || !stalled ? 0
        : !valid ? 3
        : payload != offered ? 4
        : 0;

    always @(posedge clock) begin
        was_reset <= was_reset || !resetn;
        in_reset <= !resetn;
        stalled <= resetn && valid && !ready;
        offered <= payload;
    end
endmodule
