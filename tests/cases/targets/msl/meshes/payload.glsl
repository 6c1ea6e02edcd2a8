struct Load { float scale; vec3 shift; uint picks[4]; mat2 m; uint n; }; taskPayloadSharedEXT Load load;
