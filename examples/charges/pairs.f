c     Leaves in /WORK/ the distance from a point to the nearest image
c     of each charge.
      subroutine dists(n, x, y, z, px, py, pz, box)
      implicit none
      integer n, j
      double precision x(n), y(n), z(n), px, py, pz, box, dx, dy, dz
      double precision r
      common /work/ r(10000)
      do 10 j = 1, n
         dx = 0.5d0 - abs(abs(x(j) - px) - 0.5d0)
         dy = 0.5d0 - abs(abs(y(j) - py) - 0.5d0)
         dz = 0.5d0 - abs(abs(z(j) - pz) - 0.5d0)
         r(j) = box*sqrt(dx*dx + dy*dy + dz*dz)
   10 continue
      end

c     The potential of all charges but the I-th, at the distances that
c     DISTS left.
      subroutine field(n, q, i, v)
      implicit none
      integer n, i, j
      double precision q(n), v
      double precision r
      common /work/ r(10000)
      v = 0d0
      do 10 j = 1, n
         if (j .ne. i) v = v + q(j)*exp(-0.5d0*r(j))/r(j)
   10 continue
      end
