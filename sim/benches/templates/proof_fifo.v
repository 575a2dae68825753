// How the FIFO's registers relate to the words inside it. Induction needs this, and proves it too.
wire [15:0] behind_ram = fetched_valid + outlet_valid;
wire [15:0] slot = (read_at + ahead - behind_ram) % DEPTH;
wire [WIDTH-1:0] found = ahead >= behind_ram ? ram0_ram_words[slot] : ahead == 0 && outlet_valid ? outlet_data : fetched;

wire consistent = !started || stored <= DEPTH
    && held == stored + behind_ram
    && write_at == (read_at + stored) % DEPTH
    && any_stored == (stored != 0)
    && (!inlet_ready || stored < DEPTH)
    && (!tracking || ahead < held && found == tracked);

// Block RAM leaves a word undefined when it is read on the clock that writes it.
wire no_collision = !started || !(push && fetch && write_at == read_at);
