c     Finds the potential at each charge, and the energy of them all.
c     To run this loop in parallel, a compiler has to see that DISTS
c     fills the part of /WORK/ that FIELD reads, give each thread a
c     copy of it, and regroup the sum.
      subroutine energy(n, x, y, z, q, box, pot, total)
      implicit none
      integer n, i
      double precision x(n), y(n), z(n), q(n), box, pot(n), total
      total = 0d0
      do 10 i = 1, n
         call dists(n, x, y, z, x(i), y(i), z(i), box)
         call field(n, q, i, pot(i))
         total = total + 0.5d0*q(i)*pot(i)
   10 continue
      end
