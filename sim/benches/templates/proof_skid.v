// How the skid buffer's registers relate to the words inside it. Induction needs this, and proves it too.
wire consistent = !started || held == spare_valid + outlet_valid
    && (!spare_valid || outlet_valid && !inlet_ready)
    && (!tracking || ahead < held && (ahead == 0 ? outlet_data : spare) == tracked);
