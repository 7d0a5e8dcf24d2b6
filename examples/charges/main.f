c     The electrostatic energy of charges in a periodic box, with a
c     screened potential, as the box shrinks.
      program charges
      implicit none
      integer n, steps
      parameter (n = 6000, steps = 9)
      double precision x(n), y(n), z(n), q(n), pot(n), box, total
      integer step
      call place(n, x, y, z, q)
      box = 20d0
      do 10 step = 1, steps
         call energy(n, x, y, z, q, box, pot, total)
         write (*, 100) box, total, pot(1), pot(n)
         box = 0.9d0*box
   10 continue
  100 format (' box', f8.3, '  energy', f16.8, '  potentials', 2f13.8)
      end

c     Scatters charges of alternating sign over the unit cube. Each
c     random number depends on the last, so this loop is sequential.
      subroutine place(n, x, y, z, q)
      implicit none
      integer n, i, seed
      double precision x(n), y(n), z(n), q(n), uniform
      seed = 12345
      do 10 i = 1, n
         x(i) = uniform(seed)
         y(i) = uniform(seed)
         z(i) = uniform(seed)
         q(i) = 1 - 2*mod(i, 2)
   10 continue
      end

c     The minimal standard generator, without overflow.
      double precision function uniform(seed)
      implicit none
      integer seed
      seed = 16807*mod(seed, 127773) - 2836*(seed/127773)
      if (seed .lt. 0) seed = seed + 2147483647
      uniform = seed/2147483647d0
      end
