// What the credit counter promises to a source that takes at most BURST places since it last saw `room`.
reg started = 0;
reg was_empty;
reg [15:0] outstanding, unspent;

wire [15:0] allowance = room ? BURST : unspent;

always @(posedge clock) begin
    started <= 1;
    was_empty <= !reset && outstanding == 0;
    outstanding <= reset ? 0 : outstanding + take - give;
    unspent <= reset ? 0 : allowance - take;
end

wire assumed = reset || started && (!take || allowance != 0) && (!give || outstanding != 0);

wire never_overflows = !started || outstanding <= DEPTH;
wire room_returns = !started || !was_empty || room;

wire consistent = !started || promised == outstanding && outstanding + allowance <= DEPTH;
