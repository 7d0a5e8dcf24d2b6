      subroutine fill(a, n)
      integer n, i
      double precision a(n)
      do i = 1, n
         a(i) = sqrt(dble(i))
      end do
      end
