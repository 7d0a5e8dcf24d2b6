FC = gfortran
FFLAGS = -O2
OBJECTS = main.o energy.o pairs.o

charges: $(OBJECTS)
	$(FC) $(FFLAGS) -o $@ $(OBJECTS)

clean:
	rm -f charges $(OBJECTS)

.PHONY: clean
