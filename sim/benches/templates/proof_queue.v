// What any queue between `inlet` and `outlet` promises. It sees only the ports.
// The solver may pick any word as it enters, so what holds for the tracked word holds for all of them.
(* anyseq *) wire pick;

reg started = 0;  // there has been a reset; before it, the registers may hold anything
reg running, stalled, tracking;
reg [WIDTH-1:0] offered, tracked;
reg [15:0] held, ahead;  // words inside, and those that came before the tracked one
reg [3:0] waited;

wire enters = inlet_valid && inlet_ready;
wire leaves = outlet_valid && outlet_ready;

always @(posedge clock) begin
    started <= 1;
    running <= !reset;
    stalled <= !reset && outlet_valid && !outlet_ready;
    offered <= outlet_data;
    held <= reset ? 0 : held + enters - leaves;
    waited <= !reset && held != 0 && !outlet_valid ? waited + 1 : 0;
    if (reset) begin
        tracking <= 0;
    end else if (!tracking) begin
        tracking <= enters && pick;
        tracked <= inlet_data;
        ahead <= held - leaves;
    end else if (leaves) begin
        tracking <= ahead != 0;
        ahead <= ahead - 1;
    end
end

wire assumed = started || reset;

wire in_order = !started || !(tracking && ahead == 0 && outlet_valid) || outlet_data == tracked;
wire nothing_extra = !started || !outlet_valid || held != 0;
wire delivers = !started || waited < LATENCY;
wire accepts = !started || !running || held >= DEPTH || inlet_ready;
wire holds_still = !started || !stalled || outlet_valid && outlet_data == offered;
